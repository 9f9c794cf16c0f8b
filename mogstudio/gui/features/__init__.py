"""The commands and panels round the panes, one package or module each."""
