summary: A signature that lncsig saved, used unchanged.
help: "Write `{signature: results/signatures/mine.json}`."
argument: path
method:
  fit: saved
