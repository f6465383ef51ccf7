train: runs/data/webnlg-star/train.json
validation: runs/data/webnlg-star/validation.json
output: runs/webnlg-star-aarel-paper
architecture: aarel
variant: paper
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG-star]}
