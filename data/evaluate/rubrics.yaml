# What the judge asks of a step, by the step's kind.
reading-data: Was the right source read, all of it, and is what was taken from it true to it?
processing-data: Are the values right, with none lost, doubled or made up?
generating-content: Does it say what was asked, in the form and language asked for, with no invented facts?
writing-files: Is the file there, under the right name and in the right format, with nothing else overwritten?
calling-an-api: Was the right address called with the right values, and was the reply, or its error, used as it came?
scraping: Do the values come from the page, and are missing ones said to be missing?
driving-a-page: Were the actions done in order, and was the page's state checked afterwards?
branching: Was the condition tested on the real data, and only the matching branch taken?
