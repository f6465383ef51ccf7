train: runs/data/webnlg-star/train.json
validation: runs/data/webnlg-star/validation.json
output: runs/webnlg-star-prespan
architecture: prespan
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG-star]}
