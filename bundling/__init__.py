"""How the bundled models are made. It is not part of the package: see docs/development.md."""
