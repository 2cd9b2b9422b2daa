"""Does the step of workflows/words.yaml. In this folder:

pip install ../../clients/python
reweave serve &
REWEAVE_TOKEN=$(reweave token create --name python --role worker) python3 worker.py &
reweave run workflows/words.yaml --input '{"text": "to be or not to be"}'
"""

import re
from collections import Counter

from reweave import StepFailure, Task, Worker

worker = Worker()


@worker.step("words")
def count_words(task: Task) -> dict[str, object]:
    words = re.findall(r"\w+", task.args["text"].lower())
    if not words:
        raise StepFailure("The text has no words.", kind="INVALID_REQUEST")
    return {"words": len(words), "commonest": Counter(words).most_common(1)[0][0]}


worker.run()
