import collections, csv, difflib, heapq, itertools, json, re, StringIO, sys, textwrap

PARCELS, SIDE = int(sys.argv[1]), 9
Parcel = collections.namedtuple('Parcel', 'id source target grams street')
STREETS = [a + b for a in ('Mill', 'Church', 'Station', 'Park') for b in (' Road', ' Lane', ' Street')]


def numbers(seed):
    while True:
        seed = seed * 16807 % 2147483647
        yield seed


def roll(n, source=numbers(13)):
    return int(next(source) % n)


class NoRoute(Exception):
    pass


class Network(object):
    def __init__(self):
        self.roads = collections.defaultdict(list)
        for x, y in itertools.product(range(SIDE), repeat=2):
            for there in (x + 1, y), (x, y + 1):
                if max(there) < SIDE and roll(5):
                    minutes = 5 + roll(40)
                    self.roads[x, y].append((there, minutes))
                    self.roads[there].append(((x, y), minutes))

    def route(self, source, target):
        queue, seen = [(0, source, ())], set()
        while queue:
            minutes, here, path = heapq.heappop(queue)
            if here == target:
                return minutes, path
            if here not in seen:
                seen.add(here)
                for there, more in self.roads[here]:
                    heapq.heappush(queue, (minutes + more, there, path + (there,)))
        raise NoRoute(target)


def misspell(text):
    at = roll(len(text))
    return text[:at] + text[at + 1:] if roll(6) == 0 else text


def place():
    return roll(SIDE), roll(SIDE)


network, log, load = Network(), StringIO.StringIO(), collections.Counter()
writer = csv.writer(log)
for parcel in (Parcel(i, place(), place(), 50 + roll(9000), misspell(STREETS[roll(len(STREETS))])) for i in xrange(PARCELS)):
    street = parcel.street if parcel.street in STREETS else difflib.get_close_matches(parcel.street, STREETS, 1)[0]
    try:
        minutes, path = network.route(parcel.source, parcel.target)
    except NoRoute as e:
        print 'parcel %d cannot reach %s' % (parcel.id, e)
        continue
    load.update(path)
    writer.writerow([parcel.id, '%d, %s' % (1 + roll(90), street), '{0}h{1:02d}'.format(*divmod(minutes, 60)), parcel.grams])

rows = [dict(zip(('id', 'address', 'time', 'grams'), row)) for row in csv.reader(log.getvalue().splitlines())]
by_street = lambda row: re.sub(r'^\d+, ', '', row['address'])
for street, group in itertools.groupby(sorted(json.loads(json.dumps(rows)), key=by_street), by_street):
    print textwrap.fill(street + ': ' + ' '.join('%(id)s in %(time)s' % row for row in group if int(row['grams']) > 6000), 100)
print sorted(load.items(), key=lambda (where, count): (-count, where))[:10]
