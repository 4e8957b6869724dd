import groovy.json.*
import groovy.text.SimpleTemplateEngine
import groovy.transform.*
import groovy.xml.MarkupBuilder

enum Kind { FIRE, THEFT, WATER, STORM }

trait Audited {
    List<String> notes = []
    void note(text) { notes << text.toString() }
}

@Canonical class Item { String name; BigDecimal value; int age }

@ToString(includeNames = true) class Claim implements Audited {
    int id
    String holder, region
    Kind kind
    List<Item> items
    BigDecimal payout = 0
    def getWorth() { items.sum { it.value * [0.2, 1 - it.age * 0.08].max() } }
}

class Refused extends Exception { Refused(String why) { super(why) } }

class Rules {
    def rules = [:]
    def methodMissing(String name, args) { rules[name] = args[0] }
    static Rules of(Closure body) { new Rules().with { body.delegate = it; body.resolveStrategy = Closure.DELEGATE_FIRST; body(); it } }
    void apply(Claim claim) { rules.each { name, rule -> if (rule(claim)) claim.note("$name: ${claim.payout.setScale(2, 4)}") } }
}

def rules = Rules.of {
    assess { it.payout = it.worth }
    excess { c -> c.payout -= [(Kind.THEFT): 250, (Kind.STORM): 400].get(c.kind, 100) }
    coastal { c -> c.region ==~ /(?i).*(coast|bay)/ && c.kind in [Kind.WATER, Kind.STORM] && (c.payout *= 0.75) }
    limit { c ->
        switch (c.payout) {
            case { it <= 0 }: throw new Refused('below the excess')
            case { it > 4000 }: return c.payout = 4000.0
            default: return false
        }
    }
}

def random = new Random(11)
def pick = { it[random.nextInt(it.size())] }
def claims = (1..(args[0] as int)).collect { id ->
    new Claim(id: id, holder: (1..3).collect { pick(['an', 'bel', 'cor', 'di', 'ek']) }.join().capitalize(), kind: pick(Kind.values()),
        region: pick(['North Coast', 'Hills', 'East Bay', 'Plains', 'City']),
        items: (0..random.nextInt(6)).collect { new Item(pick(['sofa', 'bike', 'laptop', 'roof', 'rug']), random.nextInt(200000) / 100, random.nextInt(14)) })
}

def refusals = [:].withDefault { 0 }
def paid = claims.findAll { claim ->
    try {
        rules.apply(claim)
        true
    } catch (Refused e) {
        refusals["$claim.kind $e.message".toString()]++
        false
    }
}

def letter = new SimpleTemplateEngine().createTemplate('Dear $c.holder, we pay ${c.payout.intValue()} for <% c.items.each { %>$it.name <% } %>')
paid.findAll { it.id % 5 == 0 }.each { println letter.make(c: it) }

def xml = new StringWriter()
new MarkupBuilder(xml).report {
    paid.groupBy { it.region }.sort().each { name, group ->
        region(name: name, total: group*.payout.sum()) {
            group.sort { a, b -> b.payout <=> a.payout ?: a.id <=> b.id }.each { c -> claim(id: c.id, kind: c.kind) { c.notes.each { step it } } }
        }
    }
}
println new XmlSlurper().parseText(xml.toString()).region.collectEntries { [it.@name.text(), it.claim.step.count { it.text().startsWith('limit') }] }

def json = JsonOutput.toJson(paid.collect { [id: it.id, holder: it.holder, items: it.items*.name.unique()] })
println new JsonSlurperClassic().parseText(json).collectMany { it.items }.countBy { it }.sort()
println refusals.sort()
