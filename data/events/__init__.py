"""Event catalogues and their waveforms, on the way in, at rest and on the way out."""
