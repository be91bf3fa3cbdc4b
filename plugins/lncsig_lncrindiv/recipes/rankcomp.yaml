summary: The lncrindiv recipe with RankComp's calls, its paper's comparator.
help: A call weighs a gene against all of its stable partners, so scoring reads every gene.
citation: Wang et al. 2015, Bioinformatics 31:62
method:
  transform: {rankcomp: {stable: 0.95, fdr: 0.05}}
  screen: [{calls: {p: 0.05}}, forward-c]
  fit: any-call
  stratify: called
