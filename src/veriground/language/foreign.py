"""Tells a phrase that is not English."""

from collections.abc import Callable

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
        "branco vermelho hond vrouw fiets paard zwarte rode witte kopek kedi araba kucing anjing"
    ).split()
)
_SHARED = frozenset("a in no an do as so me her was also am i of".split())
"""English function words that other languages have too."""
_LAST_LATIN = "\u024f"


def _words(tokens: list[Token]) -> list[Token]:
    """Writing that is quoted may be in any language."""
    return [token for token in tokens if any(map(str.isalpha, token.word)) and not token.written]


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
    marked = [token for token in said if token.word in FOREIGN_WORDS]
    # Beside a foreign word, what looks like a misspelling is likely another.
    words = said if marked else _words(corrected)
    strange = [token for token in words if token in marked or not is_english(token.word)]
    if len(said) == 1:
        return not is_english(words[0].word) and (bool(marked) or not said[0].text.isascii())
    if said and said[0].word in ("a", "an"):
        return False
    opens_foreign = bool(marked) and marked[0] is said[0] and said[0].word not in ("die", "den")
    return opens_foreign or (
        len({token.word for token in strange}) > 1 and 2 * len(strange) > len(said)
    )
