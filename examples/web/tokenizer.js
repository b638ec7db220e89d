// Text to token ids: the numbered steps of docs/deployment.md.
import { Tokenizer } from "@huggingface/tokenizers";

const FIRST_SPARE = 0xa000;
const MAX_CHARACTERS_A_TOKEN = 64;
const NOT_SPACE = String.raw`[^\p{White_Space}\x1c-\x1f]`;
const WORD = new RegExp(`${NOT_SPACE}+`, "gu");
const TRIMMED = new RegExp(`${NOT_SPACE}(.*${NOT_SPACE})?`, "gsu");
const RARE_CHINESE = /[\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}]/gu;

/** @returns {(text: string) => number[]} */
export function createTokenizer(definition, settings) {
  const library = new Tokenizer(definition, {});
  const normalizer = JSON.stringify(definition.normalizer);
  const [lowercases, splitsChinese] = ["lowercase", "handle_chinese_chars"].map((option) =>
    normalizer.includes(`"${option}":true`),
  );
  const unknown = library.token_to_id("[UNK]");
  const room = settings.max_tokens - settings.prefix_ids.length - settings.suffix_ids.length;
  const maxCharacters = room * MAX_CHARACTERS_A_TOKEN;
  const folded = new Map();

  // Unlike the Rust library, this one lowercases a word's last Σ to ς, and misses the rarer Chinese characters.
  function libraryIds(text) {
    if (lowercases) text = text.replaceAll("Σ", "σ");
    if (splitsChinese) text = text.replace(RARE_CHINESE, " $& ");
    return library.encode(text, { add_special_tokens: false }).ids;
  }

  function fold(character) {
    if (!libraryIds(`a${character}`).includes(unknown)) return character;
    if (!libraryIds(character).includes(unknown)) return ` ${character} `;
    return ` ${String.fromCodePoint(FIRST_SPARE + (character.codePointAt(0) % settings.spare_tokens))} `;
  }

  function foldOnce(character) {
    if (!folded.has(character)) folded.set(character, fold(character));
    return folded.get(character);
  }

  function pieceIds(piece) {
    const clean = piece.replace(/\p{Surrogate}/gu, "").normalize("NFKC");
    return libraryIds(settings.spare_tokens ? clean.replace(/\P{ASCII}/gu, foldOnce) : clean);
  }

  return (text) => {
    // A code point takes at most two of JavaScript's units.
    const start = [...text.slice(0, 2 * maxCharacters)].slice(0, maxCharacters).join("");
    const ids = [];
    for (const [piece] of start.matchAll(settings.word_by_word ? WORD : TRIMMED)) {
      if (ids.push(...pieceIds(piece)) >= room) break;
    }
    return ids.length ? [...settings.prefix_ids, ...ids.slice(0, room), ...settings.suffix_ids] : [];
  };
}
