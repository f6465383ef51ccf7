train: runs/data/webnlg-star/train.json
validation: runs/data/webnlg-star/validation.json
output: runs/ablation-prespan-frozen-encoder
architecture: prespan
variant: paper
encoder: sentence-transformers/all-MiniLM-L6-v2
epochs: 20
training: {freeze: encoder}
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG-star]}
