"""The command that shows an index in a browser."""

import os

import click

from . import options


@click.command()
@options.db_option
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes a free one."
)
@click.option("--public-url", metavar="URL", help="The site's address behind a reverse proxy.")
@click.option("--title", default="libner", help="The name at the top of every page.")
@click.option(
    "--edit",
    is_flag=True,
    help="Allow corrections. Beyond loopback, set a secret in LIBNER_EDIT_SECRET.",
)
def serve(db: str, host: str, port: int, public_url: str | None, title: str, edit: bool) -> None:
    """Search and read an index in a browser, or through a JSON API.

    Example: libner serve --db index.sqlite
    """
    from libner.web import server
    from libner.web.site import SECRET_VARIABLE, Site

    site = Site(db, host, public_url, title, edit, os.environ.get(SECRET_VARIABLE))
    server.serve(site, port, options.say)


COMMANDS = [serve]
