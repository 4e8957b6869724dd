xquery version "3.1";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";
declare namespace math = "http://www.w3.org/2005/xpath-functions/math";

declare variable $airports := map:merge(/traffic/airport ! map:entry(string(@code), .));

declare function local:delay($flight as element()) as xs:decimal {
  (xs:dateTime($flight/left) - xs:dateTime($flight/planned)) div xs:dayTimeDuration('PT1M')
};

declare function local:distance($flight as element()) as xs:double {
  let $a := $airports(string($flight/from)), $b := $airports(string($flight/to))
  return math:sqrt(math:pow($a/@x - $b/@x, 2) + math:pow($a/@y - $b/@y, 2))
};

<report>{
  for $flight in //flight
  group by $from := string($airports(string($flight/from))/@country), $to := string($airports(string($flight/to))/@country)
  order by $from, $to
  return <route from="{$from}" to="{$to}" km="{round(sum($flight ! local:distance(.)))}" delay="{format-number(avg($flight ! local:delay(.)), '0.0')}"
                takings="{format-number(sum($flight/cabin ! (xs:decimal(@fare) * xs:integer(@seats))), '#,##0.00')}"/>,

  for $flight in //flight
  group by $plane := string($flight/@plane)
  order by $plane
  return <plane id="{$plane}">{
    for tumbling window $late in (for $f in $flight order by xs:dateTime($f/planned), $f/@number return $f)
      start $first when local:delay($first) > 45
      end next $next when empty($next) or local:delay($next) <= 45
    return <late since="{format-dateTime($first/planned, '[D1o] [MNn], [H01]:[m01]')}">{string-join($late/@number, ' ')}</late>
  }</plane>,

  for $remark in //remark[matches(., 'gate [AB]\d+$')]
  group by $cause := lower-case(replace($remark, '^\w+ (\w+) .*$', '$1')), $airline := substring($remark/../@number, 1, 2)
  order by count($remark) descending, $cause, $airline
  return element {$cause} { attribute airline {$airline}, count(distinct-values($remark ! tokenize(.)[last()])) }
}</report>
