train: runs/data/webnlg/train.json
validation: runs/data/webnlg/validation.json
output: runs/webnlg-prespan-roberta
architecture: prespan
encoder: FacebookAI/roberta-base
training: {join_sentences: false}
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG]}
