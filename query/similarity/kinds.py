"""The ways in which two songs can be alike. Every command imports this module."""

from enum import StrEnum


class By(StrEnum):
    MELODY = "melody"
    MOTIF = "motif"
    TONAL = "tonal"
    TIMBRE = "timbre"
    ALL = "all"


KINDS = tuple(each.value for each in By if each != By.ALL)
