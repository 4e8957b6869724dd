package shop
package THIS

sealed trait Event { def sku: String }
case class Sold(sku: String, units: Int, cents: Long) extends Event
case class Returned(sku: String, reason: Option[String]) extends Event

object Ledger {
  def parse(line: String): Either[String, Event] = line.split(',').toList match {
    case "sold" :: sku :: units :: cents :: Nil if units.forall(_.isDigit) => Right(Sold(sku, units.toInt, cents.toLong))
    case "returned" :: sku :: rest => Right(Returned(sku, rest.headOption))
    case _ => Left(s"cannot read $line")
  }

  def summary: Seq[String] = {
    val events = PREVIOUS.Ledger.summary.map(parse).collect { case Right(event) => event }
    val takings = Monoid.sum(for (Sold(sku, units, cents) <- events) yield Map(sku -> units * cents))
    takings.toSeq.sortBy(-_._2).map { case (sku, total) => s"sold,$sku,1,$total" }
  }
}
