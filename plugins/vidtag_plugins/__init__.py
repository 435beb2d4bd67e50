"""vidtag's built-in plugins, a package for each kind. They use only the public API, like anyone's."""
