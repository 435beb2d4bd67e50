import pytest

from vidtag import is_private

PRIVATE = """
write to ada.byron@example.org
ada.byron @ example.org
follow @ada_b
it's ada dot byron at example dot org
ada byron at gmail
reach me on ada at example.org
escríbeme a ana arroba correo punto es
+44 20 7946 0958
(555) 014-2297
tel. 647-92-24
five five five, oh one four, two two nine seven
4111 1111 1111 1111
GB29 NWBK 6016 1331 9268 19
sk-proj-abcdefghijklmnop
AKIAIOSFODNN7EXAMPLE
9f86d081884c7d659a2feaa0c55ad015
192.168.1.20
https://example.org/share/abc
example.org/invite/xyz
C:\\Users\\ada\\taxes
/home/ada/notes
221B Baker Street
Password: correct horse
API_KEY=hunter
DB_PASSWORD = "walrus"
the wifi password is purple walrus cupcake
my pin is 4821
the password for the router is walrus
la contraseña es morsa
密码是 walrus
"""

PUBLIC = """
World War II 1939-1945
SPF 30
Apollo 11 landed in 1969
1,000,000 subscribers
how to choose a password
the secret is butter
a token is a piece of a word
log2base2
RTX 4090 vs RX 7900
look at the dot product
three, two, one
3.14 times 20
Abbey Road
internationalization
"""


@pytest.mark.parametrize("text", PRIVATE.strip().splitlines())
def test_a_private_string_is_found(text):
    assert is_private(text)


@pytest.mark.parametrize("text", PUBLIC.strip().splitlines())
def test_ordinary_text_is_not_private(text):
    assert not is_private(text)
