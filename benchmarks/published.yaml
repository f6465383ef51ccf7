# F1 in percent, as printed, under the recipe that repeats the experiment. All are on WebNLG*'s test split.
# PRE-Span (Chen et al., 2024): Tables 3 to 5. It gives overlap patterns and triple counts only as charts.
webnlg-star-prespan-paper: {Precision: 95.6, Recall: 93.3, F1: 94.4, Entities: 97.9, Relation detection: 94.4}
ablation-prespan: {F1: 94.4}
ablation-prespan-no-entity-module: {F1: 93.8}
ablation-prespan-no-modules: {F1: 93.5}
ablation-prespan-no-dropout: {F1: 94.0}
ablation-prespan-frozen-encoder: {F1: 91.8}
# AARel (Wu et al., 2024): Tables 3, 4 and 6. It has no ablation.
webnlg-star-aarel-paper:
  {Precision: 93.1, Recall: 92.1, F1: 92.6, Normal: 90.7, SEO: 92.4, EPO: 96.6, "1": 90.9, "2": 91.9, "3": 94.7, "4": 93.1, "5+": 92.5}
