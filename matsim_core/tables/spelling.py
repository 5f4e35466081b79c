"""Characters that people and programs write for one another."""

# No-break spaces, and the full-width forms of East Asian keyboards.
LOOK_ALIKES = dict.fromkeys("\u00a0\u2009\u202f\u3000", " ") | {
    chr(0xFF01 + i): chr(0x21 + i) for i in range(94)
}
SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "µ": "μ", "º": "°", "℃": "°C", "\u212a": "K", "\u212b": "Å"}
    | {"’": "'"}
    | LOOK_ALIKES
)
