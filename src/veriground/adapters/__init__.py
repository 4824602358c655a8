"""Other people's grounding models behind one protocol, and the guard around them."""
