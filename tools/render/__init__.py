"""Draws made-up boards, discs and arms through a real camera model. Everything follows from a seed.

Points on the board are complex numbers here (x + iy, in millimetres), and colours are 8-bit BGR. The numbers in the
`random_*` functions are the ranges that things are drawn from: wide enough to take in any real board.
"""
