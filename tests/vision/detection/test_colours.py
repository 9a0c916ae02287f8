from vision.detection.colours import to_code, to_lab


def test_a_colour_survives_the_trip_through_lab():
    assert to_code(to_lab((0x2A, 0x22, 0xB0))) == "#b0222a"
