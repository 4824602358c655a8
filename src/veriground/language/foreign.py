"""Tells a phrase that is not English."""

from collections.abc import Callable

from veriground.language import lexicon, words
from veriground.language.tokens import FUNCTION_WORDS, Token

FOREIGN_WORDS = frozenset(
    (
        # Function words of Spanish, French, German, Italian, Portuguese, Dutch and others.
        "un una unos unas el la los las del con en y sobre de al que le les une des du avec sur "
        "dans et au aux sous qui ein eine einen einem einer der die das dem den mit und auf im "
        "ohne neben unter uno il gli di della sul sulla che um uma com em na da os een het met op "
        "hors ett och med og bir ve yang dan dengan "
        # Their everyday words that English lacks, which must not be taken for misspellings.
        "perro gato coche hombre mujer nino nina caballo pajaro rojo roja azul verde blanco blanca "
        "negra amarillo camisa silla calle arbol persona bicicleta chien voiture homme femme fille "
        "garcon enfant cheval oiseau arbre maison noir noire blanc blanche bleu bleue vert jaune "
        "velo chapeau personne hund katze mann frau madchen junge pferd vogel fahrrad baum haus "
        "tisch stuhl roter rote rotes blau blaue blauer blaues grun gruner gelb gelber schwarz "
        "schwarze schwarzer weiss weisse weisser gatto uomo ragazza ragazzo macchina cavallo rosso "
        "rossa nero bianco giallo cachorro cao carro homem mulher menino menina cavalo preto "
        "branco vermelho hond vrouw fiets paard zwarte rode witte kopek kedi araba kucing anjing "
        "tres deux trois zwei drei dois duas drie merah hitam putih"
    ).split()
)
_SHARED = frozenset("a in no an do as so me her was also am i of".split())
"""English function words that other languages have too."""
_ALSO_ENGLISH = frozenset("al con de den die en met op os uno y".split())
"""Other languages' function words with which an English phrase may open: "en suite bathroom"."""
_LAST_LATIN = "\u024f"


def _words(tokens: list[Token]) -> list[Token]:
    """Writing that is quoted may be in any language."""
    return [token for token in tokens if any(map(str.isalpha, token.word)) and not token.written]


def _is_foreign_word(token: Token) -> bool:
    """Whether it is a listed foreign word, or has an accent and is no everyday loan like "café"."""
    accented = any(letter.isalpha() and not letter.isascii() for letter in token.text)
    listed = not FOREIGN_WORDS.isdisjoint((token.word, *lexicon.singulars(token.word)))
    return token.word in FOREIGN_WORDS or ((listed or accented) and not _is_everyday(token.word))


def _is_everyday(word: str) -> bool:
    """Unlike a rare word or a name, as which the spelling table knows many foreign words."""
    common = (lexicon.standing(each).isdecimal() for each in (word, *lexicon.singulars(word)))
    return word in words.BRANDS or word in words.KINDS or any(common)


def is_foreign(
    tokens: list[Token], corrected: list[Token], is_english: Callable[[str], bool]
) -> bool:
    """Whether most of the words are in another script or language. One odd word is just a noun."""
    said = _words(tokens)
    letters = [letter for token in said for letter in token.word if letter.isalpha()]
    if 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return True
    if any(token.word in FUNCTION_WORDS and token.word not in _SHARED for token in said):
        return False
    marked = [token for token in said if _is_foreign_word(token)]
    if len(said) == 1:
        return bool(marked) and not is_english(said[0].word)
    if said and said[0].word in ("a", "an"):
        return False
    if not marked:
        strange = [token.word for token in _words(corrected) if not is_english(token.word)]
        return len({*strange}) > 1 and 2 * len(strange) > len(said)
    # Beside a foreign word, what looks like a misspelling or a name is likely another.
    strange = [token.word for token in said if token in marked or not _is_everyday(token.word)]
    opens = said[0].word in FOREIGN_WORDS - _ALSO_ENGLISH
    return opens or (len({*strange}) > 1 and 2 * len(strange) >= len(said))
