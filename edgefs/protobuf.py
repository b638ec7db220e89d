"""The outer layer of an ONNX file, read without onnx: a device should not pay for importing it."""

from collections.abc import Iterator

# Field numbers, from onnx.proto.
MODEL_GRAPH, MODEL_METADATA = 7, 14
ENTRY_KEY, ENTRY_VALUE = 1, 2
GRAPH_WEIGHT = 5
TENSOR_SHAPE, TENSOR_NAME, TENSOR_DATA = 1, 8, 9

_NUMBER, _BYTES = 0, 2

Bytes = bytes | memoryview


def read_fields(message: Bytes) -> Iterator[tuple[int, int | memoryview]]:
    """Each field's number and value, in order. Raises ValueError or IndexError on anything else."""
    rest = memoryview(message)
    while rest:
        tag, rest = _read_varint(rest)
        value, rest = _read_varint(rest)
        if tag & 7 == _NUMBER:
            yield tag >> 3, value
        elif tag & 7 == _BYTES and value <= len(rest):
            yield tag >> 3, rest[:value]
            rest = rest[value:]
        else:
            raise ValueError("not a whole protobuf message")


def read_parts(message: Bytes, number: int) -> list[memoryview]:
    """The strings or inner messages under one field number."""
    return [value for found, value in read_fields(message) if found == number and not isinstance(value, int)]


def read_text(message: Bytes, number: int) -> str:
    return b"".join(read_parts(message, number)).decode()


def field(number: int, value: int | Bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _NUMBER) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def metadata_entry(key: str, value: str) -> bytes:
    """Appended to an ONNX file, this adds one entry to its metadata."""
    return field(MODEL_METADATA, field(ENTRY_KEY, key.encode()) + field(ENTRY_VALUE, value.encode()))


def _read_varint(data: memoryview) -> tuple[int, memoryview]:
    value = 0
    for place in range(10):
        value |= (data[place] & 0x7F) << 7 * place
        if data[place] < 0x80:
            return value, data[place + 1 :]
    raise ValueError("not a protobuf number")


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
