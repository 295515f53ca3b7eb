"""What the user can ask of a harvest."""

from dataclasses import dataclass

from libner.fetching import Manners

WEB_RATE, S3_RATE = 4.0, 100.0  # requests a second


@dataclass(frozen=True)
class Settings:
    manners: Manners
    full: bool = False  # ask again for what seems unchanged
    allow_mass_removal: bool = False

    @property
    def reach(self) -> str:
        """When this changes, files that were out of reach are tried again."""
        return repr((sorted(self.manners.allowed_hosts), self.manners.megabytes))
