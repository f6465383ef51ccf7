train: runs/data/webnlg-star/train.json
validation: runs/data/webnlg-star/validation.json
output: runs/webnlg-star-prespan-paper
architecture: prespan
variant: paper
epochs: 18
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG-star]}
