rules:
  idiomatic:
    # A rule's package names its kind; the folders group rules by cloud.
    directory-package-mismatch:
      level: ignore
    # stackgate finds rules by their package.
    no-defined-entrypoint:
      level: ignore
  performance:
    # The cheap test of a port or an action comes first, and the costly one of addresses after it.
    non-loop-expression:
      level: ignore
  style:
    rule-length:
      # Lists of resource types take a line each.
      max-rule-length: 70
