require 'erb'
require 'json'
require 'set'

class Invalid < StandardError; end

class Model
  class << self
    def rows
      @rows ||= {}
    end

    def checks
      @checks ||= {}
    end

    def field(name, &check)
      checks[name] = check
      define_method(name) { @values[name] }
      define_method("#{name}=") { |value| @values[name] = value }
    end

    def create(values)
      checks.each { |name, check| raise Invalid, "bad #{name}" unless check.call(values[name]) }
      id = rows.size + 1
      rows[id] = new(values.merge(id: id))
    end

    def method_missing(name, *args)
      return super unless name =~ /\Alatest_by_(\w+)/
      field = $1.to_sym
      rows.size.downto([rows.size - 60, 1].max).map { |id| rows[id] }.select { |row| row.send(field) == args[0] }
    end
  end

  def initialize(values)
    @values = values
  end

  def to_h
    @values
  end
end

class Ticket < Model
  include Comparable
  field(:title) { |title| title.length.between?(8, 60) }
  field(:owner) { |owner| owner.match?(/\A[a-z]+\z/) }
  field(:priority) { |priority| (1..5).cover?(priority) }
  field(:tags) { |tags| tags.uniq.size == tags.size }

  def <=>(other)
    [other.priority, title] <=> [priority, other.title]
  end

  def slug
    title.downcase.gsub(/[^a-z]+/, '-').chomp('-')
  end
end

class App
  ERB.new(<<~HTML, trim_mode: '-').def_method(self, 'list(owner, tickets)')
    <h1><%= owner.capitalize %></h1>
    <% tickets.each_with_index do |ticket, i| -%>
    <a class="<%= i.even? ? 'even' : 'odd' %>" href="/<%= ticket.slug %>"><%= ERB::Util.h(ticket.title) %> <%= '*' * ticket.priority %></a>
    <% end -%>
  HTML

  ROUTES = {
    %r{\APOST /tickets (.*)} => ->(body) { Ticket.create(JSON.parse(body, symbolize_names: true)).slug },
    %r{\AGET /tickets/(\d+)} => ->(id) { JSON.generate(Ticket.rows.fetch(id.to_i) { throw :halt, [404, id] }.to_h) },
    %r{\AGET /owners/(\w+)} => ->(owner) { list(owner, Ticket.latest_by_owner(owner).sort) },
    %r{\AGET /tags/(\d)} => ->(level) { Ticket.latest_by_priority(level.to_i).flat_map(&:tags).to_set.sort.join(' ') }
  }

  def call(request)
    catch(:halt) do
      pattern, action = ROUTES.find { |candidate, _| candidate.match?(request) }
      [200, instance_exec(*pattern.match(request).captures, &action)]
    end
  rescue Invalid => e
    [422, e.message]
  end
end

random = Random.new(12)
pick = ->(words) { words[random.rand(words.size)] }
WORDS = %w[printer login <b>slow</b> crash report Invoice missing R&D export page].freeze
OWNERS = %w[ana bo chloe dev emre fay].freeze
app = App.new
statuses = Hash.new(0)
Integer(ARGV[0]).times do
  request = case random.rand(10)
            when 0..3
              'POST /tickets ' + { title: Array.new(1 + random.rand(6)) { pick[WORDS] }.join(' '), owner: pick[OWNERS],
                                   priority: 1 + random.rand(5), tags: Array.new(random.rand(3)) { pick[WORDS] } }.to_json
            when 4..6 then "GET /tickets/#{random.rand(Ticket.rows.size * 11 / 10 + 1)}"
            when 7..8 then "GET /owners/#{pick[OWNERS]}"
            else "GET /tags/#{1 + random.rand(5)}"
            end
  status, body = app.call(request)
  statuses[status] += body.sum
end
File.write(ARGV[1], [statuses.sort, Ticket.rows.values.group_by(&:owner).transform_values { |own| own.min.slug }.sort].inspect)
