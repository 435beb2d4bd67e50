"""The library's tables. Users keep these files for years: add a migration, and never change or rename one.

SQLite keeps the comments below, so Datasette and `.schema` show them.
"""

from sqlite_utils import Database, Migrations

APPLICATION_ID = int.from_bytes(b"vtag", "big")

ALTERED_TABLES = ("videos", "locations", "corrections")
"""The tables that later migrations add columns to. For a read-only library those run on copies."""
OPTIONAL_MIGRATIONS = ("create_text",)
"""Those that a read-only library does without. Readers check whether their tables exist."""

migrations = Migrations("vidtag")


def _run(db: Database, script: str) -> None:
    for statement in script.split(";\n"):  # `executescript` would commit half way
        db.execute(statement)


@migrations()
def create_videos(db: Database) -> None:
    _run(
        db,
        f"""
pragma application_id = {APPLICATION_ID};
create table videos (
  id text primary key,        -- the file's fingerprint: its size and 2 MB of samples, hashed
  title text not null,
  category text,
  duration real not null,     -- seconds, as are all times
  url text,                   -- the video's page
  frame_rate real,
  width integer,
  height integer,
  timecode text,
  partial integer not null,   -- 1 if the file broke before its end
  lacking text not null,      -- JSON list of the services that did not answer
  sha256 text not null,       -- of the whole file
  recipe text not null,       -- hash of the settings that it was indexed with
  indexed_at text not null default (datetime('now'))
);
create table locations (
  source text primary key,    -- an absolute path or a URL
  video text not null references videos(id) on delete cascade,
  path text not null,         -- the file, which for a URL is its download
  size integer not null,
  modified_ns integer not null,
  tags text not null          -- JSON list of the tags that came with it
);
create index locations_by_video on locations(video);
create table shots (
  video text not null references videos(id) on delete cascade,
  number integer not null,
  start real not null,
  "end" real not null,
  primary key (video, number)
) without rowid;
create table keyframes (
  video text not null references videos(id) on delete cascade,
  number integer not null,
  time real not null,
  start real not null,        -- start and end bound the stretch that the frame stands for
  "end" real not null,
  shot integer not null,
  primary key (video, number)
) without rowid;
create table thumbnails (
  video text not null references videos(id) on delete cascade,
  keyframe integer not null,
  jpeg blob not null,
  primary key (video, keyframe)
);
create table results (
  video text primary key references videos(id) on delete cascade,
  json text not null          -- as `vidtag localize --json` prints it, before the video's corrections
);
create table tags (           -- from the result, after the video's corrections
  video text not null references videos(id) on delete cascade,
  tag text not null,
  origin text not null,       -- video or suggested
  verdict text not null,      -- seen, not-seen or filtered
  core text,                  -- the words that were looked for, where they differ
  reason text                 -- why it was filtered
);
create index tags_by_video on tags(video);
create table spans (          -- from the result, after the video's corrections
  video text not null references videos(id) on delete cascade,
  tag text not null,
  start real not null,
  "end" real not null,
  score real not null,
  corrected integer not null
);
create index spans_by_video on spans(video)""",
    )


@migrations()
def create_vectors(db: Database) -> None:
    _run(
        db,
        """
create table models (
  id text primary key,        -- names a vector space: vectors are compared only within one
  dimensions integer not null,
  boxes text not null         -- JSON list of each region's left, top, right and bottom
);
create table vectors (        -- one row a video, so that a search needs few reads
  video text not null references videos(id) on delete cascade,
  model text not null references models(id),
  lengths blob not null,      -- little-endian float32, one for each row of directions
  directions blob not null,   -- int8, keyframes x dimensions
  primary key (video, model)
);
create table regions (
  video text not null references videos(id) on delete cascade,
  model text not null references models(id),
  keyframe integer not null,
  directions blob not null,   -- int8, boxes x dimensions
  primary key (video, model, keyframe)
)""",
    )


@migrations()
def create_corrections(db: Database) -> None:
    _run(
        db,
        """
create table corrections (
  id integer primary key autoincrement,  -- where two overlap, the later wins
  video text not null,        -- a fingerprint, which need not be in videos
  source text not null,       -- where the video was at the time
  tag text not null,
  start real not null,
  "end" real not null,
  present integer not null,   -- 1 if the tag is on screen, 0 if it is not
  made_at text not null default (datetime('now'))
);
create index corrections_by_video on corrections(video);
create table examples (       -- keyframes within a correction, kept even if the video is removed
  correction integer not null references corrections(id) on delete cascade,
  model text not null references models(id),
  time real not null,
  shot integer not null,
  directions blob not null,   -- int8, the whole frame and then any regions x dimensions
  primary key (correction, model, time)
)""",
    )


@migrations()
def add_clocks_and_file_identities(db: Database) -> None:
    columns = [
        # When the first frame shows in a player. While it is null, the row's times count from that frame.
        ("videos", "picture_start real"),
        ("corrections", "picture_start real"),
        # The last path of a video that has no location, because another recording took it.
        ("videos", "displaced_from text"),
        # Of the corrected file. Null until a file with the fingerprint is opened.
        ("corrections", "sha256 text"),
        # The file's change time, and its "device:inode".
        ("locations", "changed_ns integer"),
        ("locations", "inode text"),
    ]
    for table, column in columns:
        db.execute(f"alter table {table} add column {column}")


@migrations()
def add_likeness_to_rest(db: Database) -> None:
    # The median cosine of the correction's examples with the rest of their video. Null if there is no rest.
    db.execute("alter table corrections add column likeness_to_rest real")


@migrations()
def add_kinds_of_correction(db: Database) -> None:
    # seen, said or written
    db.execute("alter table corrections add column kind text not null default 'seen'")


@migrations()
def create_text(db: Database) -> None:
    _run(
        db,
        """
create table transcripts (    -- one row for each text source that answered
  video text not null references videos(id) on delete cascade,
  source text not null,       -- the plugin's name
  kind text not null,         -- said or written
  language text,
  problem text,               -- what could not be heard or read
  scripts text not null,      -- JSON list of the only scripts that the source reads, or null
  primary key (video, source)
);
create table lines (
  id integer primary key,
  video text not null references videos(id) on delete cascade,
  source text not null,
  start real not null,
  "end" real not null,
  text text not null,
  confidence real not null,
  words text not null,        -- JSON list of each word's text, start, end and confidence
  box text not null,          -- JSON left, top, right and bottom, or null
  letters text not null       -- the text in lower case, without accents, spaces or punctuation
);
create index lines_by_video on lines(video);
create virtual table lines_index using fts5(letters, content=lines, content_rowid=id, tokenize=trigram);
create trigger lines_added after insert on lines begin
  insert into lines_index(rowid, letters) values (new.id, new.letters); end;
create trigger lines_removed after delete on lines begin
  insert into lines_index(lines_index, rowid, letters) values ('delete', old.id, old.letters); end;
create table mentions (       -- from the result, after the video's corrections
  video text not null references videos(id) on delete cascade,
  tag text not null,
  kind text not null,         -- said or written
  start real not null,
  "end" real not null,
  score real not null,
  text text not null,         -- the words, with a few on each side
  corrected integer not null
);
create index mentions_by_video on mentions(video)""",
    )
