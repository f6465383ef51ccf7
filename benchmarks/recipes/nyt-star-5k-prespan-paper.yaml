train: runs/data/nyt-star-5k/train.json
validation: runs/data/nyt-star-5k/validation.json
output: runs/nyt-star-5k-prespan-paper
architecture: prespan
variant: paper
epochs: 8  # As many as the default variant takes on this data.
card: {language: en, license: other, datasets: [NYT-star-5k]}
