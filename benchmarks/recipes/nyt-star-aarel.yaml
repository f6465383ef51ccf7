train: runs/data/nyt-star/train.json
validation: runs/data/nyt-star/validation.json
output: runs/nyt-star-aarel
architecture: aarel
card: {language: en, license: other, datasets: [NYT-star]}
