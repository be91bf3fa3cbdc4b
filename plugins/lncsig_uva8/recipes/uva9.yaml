summary: UVA8 with a ninth lncRNA, AF131216.5.
help: >-
  The weights apply to z-scores; means, SDs and the cut-off are learned on your training patients.
  DGCR9 has since been merged into the much longer DGCR5, so recent counts of its id measure
  something else.
citation: Kiran et al. 2019, doi:10.1007/s12035-018-1416-y
published: true
method:
  transform: [cpm, zscore]
  fit:
    weights:
      studies: [TCGA-LGG]
      genes:  # each with its name in the paper
        ENSG00000275367: -0.378  # RP11-266K4.14
        ENSG00000224023: -0.301  # FLJ37035
        ENSG00000177234: -0.28  # LINC01561
        ENSG00000273001: -0.368  # RP11-118K6.3
        ENSG00000273032: -0.369  # DGCR9
        ENSG00000278943: -0.299  # RP11-142A22.3
        ENSG00000258441: -0.434  # LINC00641
        ENSG00000257261: -0.543  # RP11-96H19.1
        ENSG00000255020: -0.83  # AF131216.5
