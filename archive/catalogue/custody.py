"""What the archive records when a file appears, moves, changes or goes. Files are only read."""

from pathlib import Path

from archive.catalogue.changes import ChangeSet
from archive.catalogue.deciding import void_releases
from archive.catalogue.items import add_item
from archive.store import copies, items, recordings
from archive.store.locations import Location, Locations, SeenFile
from archive.text.folding import compose, fold_case
from indexer.store.features import kind_of, recordings_with_sound


class Custody:
    """Call the methods that write inside `Database.transaction`."""

    def __init__(self, changes: ChangeSet) -> None:
        self._changes, self._database = changes, changes.database
        self.locations = Locations(self._database)

    def lost_recording_with_sound(self, sound_sha256: str) -> str | None:
        """A recording of this sound whose files are all gone: it was retagged and renamed."""
        for recording_id in recordings_with_sound(self._database, sound_sha256):
            lost = not any(each.path.exists() for each in self.locations.of_recording(recording_id))
            if lost and kind_of(self._database, recording_id) == "audio":
                return recording_id
        return None

    def add_recording(self, file: SeenFile) -> tuple[str, str]:
        """Take a new file into custody; gives the ids of its recording and its item."""
        recording_id = items.new_id(self._database, "recordings", file.sha256)
        recordings.add(
            self._database, recording_id, file.kind, compose(file.path.stem), file.sha256
        )
        self.locations.put(recording_id, file)
        return recording_id, add_item(self._database, recording_id)

    def add_copy(self, recording_id: str, file: SeenFile) -> tuple[bool, Path | None]:
        """Note another place of a recording: whether it has moved there, and the other path."""
        others = self.locations.of_recording(recording_id)
        left = [each for each in others if _has_left(each.path, file.path)]
        intact = [each.path for each in others if each.status == "present"]
        if not left:
            self.locations.put(recording_id, file)
            return (False, intact[0]) if intact else (True, None)
        old = max(left, key=lambda each: each.path.name == file.path.name)
        self.locations.put(recording_id, file, old.id)
        self._log(recording_id, "moved", str(old.path), str(file.path))
        return True, old.path

    def confirm(self, location: Location, file: SeenFile) -> None:
        """The file at a known place holds its recording's sound."""
        self._set_status(location, file, "present")

    def note_retagging(self, recording_id: str, file: SeenFile) -> None:
        *_, old = recordings.current_hashes(self._database, recording_id)
        recordings.note_hash(self._database, recording_id, file.sha256, "current")
        self._log(recording_id, "retagged", old, file.sha256)

    def flag_changed(self, location: Location, file: SeenFile) -> None:
        """Other sound is at a known place. The catalogue goes on describing the old sound."""
        recordings.note_hash(self._database, location.recording_id, file.sha256, "unaccepted")
        self._set_status(location, file, "changed")
        self._log(location.recording_id, "sound changed", location.sha256, file.sha256)

    def accept_change(self, location: Location, file: SeenFile) -> None:
        """A person has decided that the new sound is this recording, though not to release it."""
        recordings.change_sound(self._database, location.recording_id, file.sha256)
        copies.part(self._database, location.recording_id)
        void_releases(self._changes, location.recording_id)
        self._set_status(location, file, "present")
        self._log(location.recording_id, "change accepted", None, file.sha256)

    def note_unheard_sound(self, recording_id: str, old_sha256: str, new_sha256: str) -> None:
        """The file is as it was, but holds sound that was not heard when it was released."""
        void_releases(self._changes, recording_id)
        self._log(recording_id, "more sound heard", old_sha256, new_sha256)

    def forget(self, location: Location, event: str) -> None:
        """A person has decided that this recording is no longer to be found at this place."""
        self.locations.delete(location)
        self._log(location.recording_id, event, str(location.path), None)

    def flag_missing(self, location: Location) -> None:
        self._set_status(location, location, "missing")

    def _set_status(self, location: Location, seen: SeenFile | Location, status: str) -> None:
        self.locations.set_status(location, status, seen)
        self._log(location.recording_id, f"status of {location.path}", location.status, status)

    def _log(self, recording_id: str, event: str, old: str | None, new: str | None) -> None:
        self._changes.log(recording_id, "file", event, old, new)


def _has_left(old: Path, new: Path) -> bool:
    # On Windows and macOS a name that was only respelled still answers to its old spelling.
    return not old.exists() or (fold_case(str(old)) == fold_case(str(new)) and old.samefile(new))
