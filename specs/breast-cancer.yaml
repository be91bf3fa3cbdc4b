# A real cohort that comes with scikit-survival: 198 breast tumours, 76 probe sets (mRNA) and time
# to distant metastasis (Desmedt et al. 2007, GSE7390). The probe sets are those of an earlier
# signature, learned on other patients.
cohorts:
  transbig: {example: breast-cancer}
covariates: [age, size, grade, er]
horizons: [5, 10]
methods:
  cox-lasso: cox-lasso
  ridge: ridge
  uva8: uva8
