"""CloudTrail: account and organization trails."""
