use super::AwsError;

/// A page's items, and the token of the next page.
pub type Page<T> = (Option<Vec<T>>, Option<String>);

/// The SDK's paginators are not used, since their requests would not go through `call!`.
pub async fn all_pages<T, F: Future<Output = Result<Page<T>, AwsError>>>(
    page: impl Fn(Option<String>) -> F,
) -> Result<Vec<T>, AwsError> {
    let (mut all, mut token) = (Vec::new(), None);
    loop {
        let (items, next) = page(token.clone()).await?;
        all.extend(items.into_iter().flatten());
        if next.as_deref().is_none_or(str::is_empty) || next == token {
            return Ok(all);
        }
        token = next;
    }
}
