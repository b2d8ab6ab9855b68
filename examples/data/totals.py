import sys

totals = {}
for line in sys.stdin.read().splitlines():
    _, city, _, amount = line.split(",")
    totals[city] = totals.get(city, 0) + int(amount)
for city in sorted(totals):
    print(city, totals[city])
