"""KMS: keys, their policies and their aliases."""
