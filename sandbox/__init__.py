"""A local Kubernetes cluster and an AWS that misbehaves, for the tests and the demo."""
