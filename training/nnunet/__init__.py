"""Reads nnU-Net v2's results folders for convert_nnunet.py, without PyTorch or nnU-Net."""


class Refusal(Exception):
    """Why a folder cannot be converted, in words for the user."""
