"""Language models, and what they may cost."""

from kodama.lazy_packages import import_on_demand

# Most of the SDK's import is the classes for its typed answers, and we read answers as plain JSON.
import_on_demand("openai.types", "openai.lib")
