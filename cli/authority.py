"""Commands for the library's authority files."""

import click

COMMANDS: list[click.Command] = []
