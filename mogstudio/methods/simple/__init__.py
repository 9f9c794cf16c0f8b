"""The methods that lead up to the mixture, from the frame difference on."""
