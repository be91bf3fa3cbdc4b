summary: Wan's eleven lncRNAs for endometrial cancer, refitted.
help: The paper prints no coefficients, so they are learned on your training patients.
citation: >-
  Wan et al., Identification of the 11-lncRNA signatures associated with the prognosis of
  endometrial carcinoma
published: true
method:
  transform: log2
  screen:
    genes:
      studies: [TCGA-UCEC]
      genes:  # each with its name in the paper
        - ENSG00000226445  # BX322234.1
        - ENSG00000270977  # AC015849.5
        - ENSG00000273305  # AC009237.15
        - ENSG00000254404  # AP003306.1
        - ENSG00000249364  # AC112206.2
        - ENSG00000251459  # AC013724.1
        - ENSG00000225511  # LINC00475
        - ENSG00000228791  # THRB_AS1
        - ENSG00000203739  # AL645568.1
        - ENSG00000233539  # AC011294.1
        - ENSG00000260455  # NBAT1
  fit: cox
