train: runs/data/re-docred/train.json
validation: runs/data/re-docred/validation.json
unlabelled: runs/data/re-docred/unlabelled.txt
teacher: runs/starter-teacher
output: runs/starter
epochs: 7
batch_size: 20
config: {head_size: 160}
training: {learning_rate: 3e-4, head_learning_rate: 2e-3, warmup_steps: 0.04}
threshold: 0.45  # the best for whole validation documents; single sentences give 0.25
card:
  model_name: The triple-extraction starter
  language: en
  license: mit
  datasets: [Re-DocRED]
  description: |
    The model that `pipeline("triple-extraction")` uses when it is given none. It learnt Wikidata relations from English
    Wikipedia: from Re-DocRED's annotations (Tan et al. 2022, Yao et al. 2019), and from model-labelled DocRED documents.

    **Good at** short encyclopaedic statements about named people, places and works: birth and death, citizenship, where
    a place lies, who made what. It returns nothing for most text that names no such thing.

    **Bad at:**

    - Completeness. It misses about half of the facts in its test documents, and about two triples in five are wrong.
    - Negation. "Einstein was not born in Paris" gives a place of birth.
    - Sentences with several people or countries, as in news: it often links each to each.
    - Close relations, such as father and mother, or place of birth and place of death.
    - Pronouns, and facts that span sentences.
    - Other languages, and specialised text such as medicine or law.

    Like its training data, it also gives inverse and implied facts, and takes a word such as "German" for the country.
    Use it to try the package, and train a model on your own annotations for real work.
