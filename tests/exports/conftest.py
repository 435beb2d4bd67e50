import pytest

import vidtag


@pytest.fixture
def exported(tmp_path):
    """Exports to a file of the given name, and returns its path."""

    def export(results, name, **options):
        vidtag.export(results, tmp_path / name, options=options)
        return tmp_path / name

    return export
