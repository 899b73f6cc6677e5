"""PyTorch twins of Organza's networks, with their training and export."""
