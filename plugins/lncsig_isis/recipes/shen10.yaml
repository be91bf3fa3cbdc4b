summary: Shen's ten lncRNAs for cervical cancer, with their weights.
help: >-
  The weights apply to log2 expression. The paper gives neither unit nor centring, so its cut-off
  (0.447957) cannot be reused, and the median of your training patients takes its place.
citation: Shen et al. 2018, doi:10.2147/OTT.S175057
published: true
method:
  transform: log2
  fit:
    weights:
      studies: [TCGA-CESC]
      genes:  # each with its name in the paper
        ENSG00000256654: -0.285  # AC005906.2
        ENSG00000279082: -0.29  # LINC01727
        ENSG00000231505: -0.255  # AC108868.1
        ENSG00000260891: -0.547  # AC020978.4
        ENSG00000235590: 0.16  # GNAS.AS1
        ENSG00000272667: 0.57  # AC012306.2
        ENSG00000260608: -0.351  # AC024270.5
        ENSG00000250122: -0.41  # AC122694.1
        ENSG00000278607: -0.356  # AC015819.2
        ENSG00000228800: -0.716  # AL590068.1
