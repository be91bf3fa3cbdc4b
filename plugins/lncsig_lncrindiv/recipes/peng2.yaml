summary: Two lncRNAs called from rank pairs, for stage I-II lung adenocarcinoma.
help: >-
  High risk if C1orf132 is called down or TMPO-AS1 up, each by two of its three partners. The
  pairs come from Affymetrix U133 Plus 2.0 arrays; nothing is learned from the training patients.
citation: Peng et al. 2017, doi:10.1186/s12943-017-0666-z
published: true
method:
  transform:
    pairs:
      down:  # C1orf132: IQCH-AS1, RP11-589P10.5, LINC00938
        ENSG00000203709: [ENSG00000259673, ENSG00000262089, ENSG00000273015]
      up:  # TMPO-AS1: PCBP1-AS1, TCL6, RP11-333E1.1
        ENSG00000257167: [ENSG00000179818, ENSG00000187621, ENSG00000261879]
      # The cohorts whose samples chose the pairs.
      studies: [GSE18842, GSE37768, GSE31210, GSE19188, GSE19804]
  fit: any-call
  stratify: called
