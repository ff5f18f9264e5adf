"""Reading a time in Japanese or English with no model: text, tokens, fields, then a checked time or a question.

Where people differ, these readings are fixed:

- Days and months ahead keep the time on the clock. Hours and minutes are elapsed time.
- 金曜の深夜1時 and "Friday at midnight" are at the end of that day, and "Friday at 12am" is at its start.
- 2日おき leaves two days out, so it is every third day.
- A week starts on Monday. "Friday to Sunday" is a weekly repeat.
- Working days are Monday to Friday without national holidays, counted from tomorrow. "Weekdays" include holidays.

A time in another zone, a repeat on holidays alone, and a month's working days but its first and last are not read.
"""
