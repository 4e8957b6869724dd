package shop

trait Monoid[A] { def zero: A; def plus(a: A, b: A): A }

object Monoid {
  def apply[A](z: A)(f: (A, A) => A): Monoid[A] = new Monoid[A] { def zero = z; def plus(a: A, b: A) = f(a, b) }
  implicit val longs: Monoid[Long] = Monoid(0L)(_ + _)
  implicit def maps[K, V](implicit v: Monoid[V]): Monoid[Map[K, V]] =
    Monoid(Map.empty[K, V])((a, b) => b.foldLeft(a) { case (m, (k, x)) => m.updated(k, v.plus(m.getOrElse(k, v.zero), x)) })
  def sum[A](xs: Iterable[A])(implicit m: Monoid[A]): A = xs.foldLeft(m.zero)(m.plus)
}

package m0 { object Ledger { def summary: Seq[String] = Nil } }
