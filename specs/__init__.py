"""The contract, executable. Assertions read `received == wanted`."""
