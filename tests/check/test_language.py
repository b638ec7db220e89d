import pytest

from edgefs.check.language import foreign_text
from edgefs.train.vocabulary import wordpiece_tokenizer

ENGLISH = {
    "plain": "Where is my parcel? I have not received my order. Please give me my money back. "
    "I forgot my password and my account is locked.",
    "technical": "kubectl apply fails with CrashLoopBackOff on the node. nginx returns 502 from uwsgi after "
    "the upgrade. postgres autovacuum deadlock under heavy load. segfault in libssl.so.3 at 0x7ffe12",
    "medical": "Phosphorylation of mitochondrial kinases in hepatocellular carcinoma. Pharmacokinetics of "
    "warfarin in patients with renal failure. Immunoglobulin levels after splenectomy in children",
    "messy": "wheres my ordr lol. plz refund asap!!! u charged me 2x wtf. cant login, forgot my pasword 😭 "
    "tracking doesnt work @shop #fail http://t.co/x1 i want my mony back",
}
FOREIGN = {
    "German": "Wo ist mein Paket? Meine Bestellung ist noch nicht angekommen. Ich möchte mein Geld zurück. "
    "Ich habe mein Passwort vergessen und mein Konto ist gesperrt.",
    "Spanish": "¿Dónde está mi paquete? Mi pedido no ha llegado. Quiero un reembolso. No puedo iniciar "
    "sesión. Olvidé mi contraseña y mi cuenta está bloqueada.",
    "Russian": "Где моя посылка? Мой заказ ещё не пришёл. Я хочу вернуть деньги. Я забыл пароль, и моя "
    "учётная запись заблокирована.",
    "Hindi": "मेरा पार्सल कहाँ है? मेरा ऑर्डर अभी तक नहीं आया। मुझे मेरे पैसे वापस चाहिए। मैं अपना पासवर्ड भूल गया हूँ।",
    "Chinese": "我的包裹在哪里？我的订单还没有到。我想退款。我忘记了密码，账户被锁定了。",
}


@pytest.mark.parametrize("kind", ENGLISH)
def test_english_passes(model, kind):
    assert foreign_text([ENGLISH[kind]], model.tokenizer) is None


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_is_noticed(model, language):
    found = foreign_text([FOREIGN[language]], model.tokenizer)
    assert found.unknown_share > 0.4
    assert all(word in FOREIGN[language].lower() for word in found.commonest)


@pytest.mark.parametrize("language", ["German", "Chinese"])
def test_a_model_for_another_language_knows_it_and_not_english(language):
    text = FOREIGN[language].lower().replace("ö", "o").replace("ü", "u")
    tokenizer = wordpiece_tokenizer([*(word.strip(".?") for word in text.split()), *text])
    assert foreign_text([FOREIGN[language]], tokenizer) is None
    assert foreign_text([ENGLISH["plain"]], tokenizer) is not None


def test_a_few_words_are_no_evidence(model):
    assert foreign_text(["Wo ist mein Paket?"] * 50, model.tokenizer) is None
