"""Commands that mirror a repository."""

import click

COMMANDS: list[click.Command] = []
